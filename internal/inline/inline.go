// Package inline lets a hot function inline although it is over the compiler's budget.
//
// The compiler charges little for a function literal or for calling a parameter, and
// allows a literal that is called only once ten times the usual budget. So a function
// whose whole body is passed to [Call] inlines, and then so does that body.
//
// A body that is passed to Call must not reach another Call of the same result type. The
// compiler takes that for recursion and stops inlining, which can even make it allocate.
//
// Use it only where it saves a tenth of the time, and add the function to
// internal/dev/inlining, whose test fails if it stops inlining.
package inline

// Call returns f().
func Call[T any](f func() T) T { return f() }

// Call2 is Call for two results.
func Call2[T, U any](f func() (T, U)) (T, U) { return f() }
