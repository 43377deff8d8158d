package main

import "github.com/spf13/cobra"

func publishVerbs() []*cobra.Command { return []*cobra.Command{newPublish()} }
