package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/check/source"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Level says how much a finding matters.
type Level string

const (
	// Error means that a run fails there.
	Error Level = "error"
	// Warning means that a run may not do what was meant, or that something could not be checked.
	Warning Level = "warning"
	// Note is worth knowing, and needs no change.
	Note Level = "note"
)

// Position is a place in a file. Line is 0 for the file as a whole.
type Position struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

func (p Position) compare(other Position) int {
	return cmp.Or(cmp.Compare(p.File, other.File), cmp.Compare(p.Line, other.Line))
}

// Finding is one thing to tell the user.
type Finding struct {
	Position
	Level   Level  `json:"level"`
	Message string `json:"message"`
	// Important marks a note on a difference that can stop a working playbook, or make it change something else.
	Important bool `json:"important,omitempty"`
}

// Runner says what an AWS task runs on.
type Runner string

const (
	OnGo     Runner = "go"
	OnPython Runner = "python"
	// OnNothing is for a module that nothing installed provides.
	OnNothing Runner = "nothing"
)

// Task is a task that uses an AWS module.
type Task struct {
	Position
	// Name is the module's name as the task writes it.
	Name   string
	RunsOn Runner

	// The rest is set only for a task that runs on Go.
	Module ansiblemod.Program
	// Input holds the options, with `args` and module_defaults merged in. It may hold secrets.
	Input      ansiblemod.Task
	Inspection ansiblemod.Inspection

	// node tells apart tasks that share a line.
	node *source.Node
}

// Result is all that a check found. Its lists are sorted by position.
type Result struct {
	// AnsibleVersion is that of the installed Ansible. If there is none, NoAnsible says why.
	AnsibleVersion, NoAnsible string
	// Files counts the playbooks and task files that were read.
	Files    int
	Findings []Finding
	// Tasks has a task more than once if several plays reach it with different module_defaults.
	Tasks []Task
	// Unread lists the includes, roles and files whose tasks could not be read. Each also has a finding.
	Unread []Position
}

// Count returns the number of findings of a level.
func (r *Result) Count(level Level) (count int) {
	for _, finding := range r.Findings {
		if finding.Level == level {
			count++
		}
	}
	return count
}

// sort orders the lists, and drops what was found twice.
func (r *Result) sort() {
	sorting.SortFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(a.compare(b.Position), cmp.Compare(a.Level, b.Level), cmp.Compare(a.Message, b.Message))
	})
	r.Findings = slices.Compact(r.Findings)
	sorting.SortStableFunc(r.Tasks, func(a, b Task) int {
		return cmp.Or(a.compare(b.Position), cmp.Compare(a.Name, b.Name))
	})
	sorting.SortFunc(r.Unread, Position.compare)
	r.Unread = slices.Compact(r.Unread)
}

// report adds a finding.
func (c *checker) report(level Level, at Position, format string, args ...any) {
	at.File = c.shown(at.File)
	const longest = 1000 // a message may quote a key of any length
	message := fmt.Sprintf(format, args...)
	if len(message) > longest {
		message = strings.ToValidUTF8(message[:longest], "") + "..."
	}
	c.result.Findings = append(c.result.Findings, Finding{Position: at, Level: level, Message: message})
}

// reportUnread adds a finding about tasks that could not be read.
func (c *checker) reportUnread(level Level, at Position, format string, args ...any) {
	c.report(level, at, format, args...)
	c.result.Unread = append(c.result.Unread, Position{c.shown(at.File), at.Line})
}
