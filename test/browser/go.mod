module github.com/olmcompat/olmcompat/test/browser

go 1.26.3

require (
	github.com/chromedp/cdproto v0.160.1
	github.com/chromedp/chromedp v0.24.0
)

require github.com/go-json-experiment/json v1.27.2 // indirect

require github.com/olmcompat/olmcompat v0.0.0-00010101000000-000000000000

replace github.com/olmcompat/olmcompat => ../..
