//go:build !linux

package lategc

func useHugePages() {}

func stopHugePages() {}
