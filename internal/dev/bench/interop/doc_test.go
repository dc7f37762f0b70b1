// Package interop tests gamewire with the libraries that games already use. Each file
// starts with a recipe that docs/recipes.md links to.
package interop
