// Package preview holds tests only. They check that check mode previews a whole playbook as the real run then does it.
package preview
