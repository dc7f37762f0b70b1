// Package evolution has only tests. They draw a random protocol and a random next
// version of it, and hold what wiregen says of the two to what their bytes really do.
package evolution
