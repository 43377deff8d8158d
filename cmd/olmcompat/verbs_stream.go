package main

import "github.com/spf13/cobra"

func streamVerbs() []*cobra.Command { return []*cobra.Command{newSelect(), newSync(), newRelease()} }
