//go:build !unix

package runstate

// Ansible runs only on Unix, so no module starts in place elsewhere.
var inherited store
