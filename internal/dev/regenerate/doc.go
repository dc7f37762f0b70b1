// Package regenerate brings the conformance tests into "go test ./..." at the root.
//
// A test of committed code says nothing about today's generator. So the module in
// internal/dev/conformance commits none, and the test here generates it and then runs
// that module's tests.
package regenerate
