// Package browser tests the support page and the SVG graph in a real Chromium.
// It builds the olmcompat command, so run it with -count=1.
//
// With OLMCOMPAT_SCREENSHOTS set to a folder, the tests leave pictures there.
// One of them, support-page.png, is the README's.
package browser
