// Package e2e holds the tests that put Rote together and run it against a real browser. It has no code of its own.
package e2e
