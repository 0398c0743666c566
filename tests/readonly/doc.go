// Package readonly tests the read-only EC2 and Auto Scaling modules in process,
// on the fake account. They share a package because they share their rules.
package readonly
