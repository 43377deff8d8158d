module github.com/olmcompat/olmcompat/pkg/selector

go 1.16
