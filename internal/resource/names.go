package resource

import "strings"

// IsBalancerName reports whether a load balancer of any kind, or a target
// group, can have the name: 1 to 32 letters, digits and inner hyphens.
func IsBalancerName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-"
	if name == "" || len(name) > 32 {
		return false
	}
	return strings.Trim(name, allowed) == "" && strings.Trim(name, "-") == name
}
