// Code generated from the root module by go generate. DO NOT EDIT.

package fbc

type Metadata string
