// Package ansiblegoaws holds the collection's source files, so that an executable from `go install` has them.
package ansiblegoaws

import "embed"

// Sources are the plugins and playbooks. Go leaves out names that start with _ or a dot, such as __pycache__.
//
//go:embed plugins playbooks
var Sources embed.FS
