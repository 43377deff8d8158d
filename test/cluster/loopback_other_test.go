//go:build !linux

package cluster

import "errors"

func raiseLoopback() error { return errors.New("network namespaces need Linux") }
