module github.com/olmcompat/olmcompat/test/bench

go 1.26.3
