// Package interop tests gamewire with the libraries that games already use. The
// code in docs/recipes.md comes from these files.
package interop
