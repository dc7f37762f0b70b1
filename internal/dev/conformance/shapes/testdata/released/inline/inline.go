// Package inline lets a hot method inline although it is over the compiler's
// budget.
//
// The compiler charges little for a function literal or for calling a parameter,
// and then allows a literal that is called once ten times the usual budget. If it
// ever stops doing so, the code is still right and still does not allocate.
package inline

// Call returns f().
func Call[T any](f func() T) T { return f() }

// Call2 is Call for two results.
func Call2[T, U any](f func() (T, U)) (T, U) { return f() }
