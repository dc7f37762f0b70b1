// Package doccheck has the tests that keep the manual true to the code.
package doccheck
