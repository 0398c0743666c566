package check

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/check/source"
	"github.com/ansiblego/ansible-go-aws/internal/cli"
)

const reportWidth = 120

// Text returns the report for people: notes, then errors and warnings, then a summary.
func (r *Result) Text() string {
	var problems []string
	for _, finding := range r.Findings {
		if finding.Level != Note {
			problems = append(problems, finding.line())
		}
	}
	paragraphs := slices.Concat(r.notes("important", true), r.notes("note", false), [][]string{problems, r.summary()})

	var b strings.Builder
	for _, paragraph := range paragraphs {
		if len(paragraph) > 0 && b.Len() > 0 {
			b.WriteString("\n")
		}
		for _, line := range paragraph {
			b.WriteString(cli.Printable(line) + "\n")
		}
	}
	return b.String()
}

func (f Finding) line() string { return fmt.Sprintf("%s: %s: %s", f.Position, f.Level, f.Message) }

// notes returns a paragraph for each text among the important notes, or the others, with the places that it is about.
func (r *Result) notes(label string, important bool) (paragraphs [][]string) {
	var messages []string
	places := map[string][]Position{}
	for _, finding := range r.Findings {
		if finding.Level != Note || finding.Important != important {
			continue
		}
		if places[finding.Message] == nil {
			messages = append(messages, finding.Message)
		}
		places[finding.Message] = append(places[finding.Message], finding.Position)
	}
	for _, message := range messages {
		paragraphs = append(paragraphs, append([]string{label + ": " + message}, listPositions("  ", places[message])...))
	}
	return paragraphs
}

// listPositions fills lines with positions.
func listPositions(indent string, positions []Position) (lines []string) {
	for _, position := range positions {
		last := len(lines) - 1
		if last >= 0 && len(lines[last])+len(position.String()) < reportWidth {
			lines[last] += " " + position.String()
		} else {
			lines = append(lines, indent+position.String())
		}
	}
	return lines
}

func (r *Result) summary() (lines []string) {
	against := " against Ansible " + r.AnsibleVersion
	if r.NoAnsible != "" {
		against = ""
		lines = append(lines, "Not checked: whether the Python modules are installed, because "+r.NoAnsible+".")
	}
	lines = append(lines, fmt.Sprintf("Checked %s%s: %s, %s.",
		counted(r.Files, "file"), against, counted(r.Count(Error), "error"), counted(r.Count(Warning), "warning")))

	tasks := r.distinctTasks()
	if len(tasks) == 0 {
		return append(lines, "No AWS tasks.")
	}
	counts := countByRunner(tasks)
	totals := fmt.Sprintf("%s: %d on Go, %d on Python", counted(len(tasks), "AWS task"), counts[OnGo], counts[OnPython])
	if counts[OnNothing] > 0 {
		totals += fmt.Sprintf(", %d with no module installed", counts[OnNothing])
	}
	return slices.Concat(lines, []string{totals + "."},
		listModules("On Python:", OnPython, tasks), listModules("No module installed:", OnNothing, tasks))
}

// listModules lists the modules of the tasks that run on one runner, each with its places.
func listModules(heading string, runner Runner, tasks []Task) []string {
	places := map[string][]Position{}
	width := 0
	for _, task := range tasks {
		if task.RunsOn == runner {
			places[task.Name] = append(places[task.Name], task.Position)
			width = max(width, len(task.Name))
		}
	}
	if len(places) == 0 {
		return nil
	}
	lines := []string{heading}
	indent := strings.Repeat(" ", width+4)
	for _, name := range slices.Sorted(maps.Keys(places)) {
		rows := listPositions(indent, places[name])
		rows[0] = "  " + name + rows[0][len(name)+2:]
		lines = append(lines, rows...)
	}
	return lines
}

// distinctTasks returns each task once, however many plays reach it.
func (r *Result) distinctTasks() (tasks []Task) {
	type key struct {
		node   *source.Node
		runsOn Runner
	}
	seen := map[key]bool{}
	for _, task := range r.Tasks {
		if !seen[key{task.node, task.RunsOn}] {
			seen[key{task.node, task.RunsOn}] = true
			tasks = append(tasks, task)
		}
	}
	return tasks
}

func countByRunner(tasks []Task) map[Runner]int {
	counts := map[Runner]int{OnGo: 0, OnPython: 0, OnNothing: 0}
	for _, task := range tasks {
		counts[task.RunsOn]++
	}
	return counts
}

func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// JSON returns the report for programs. docs/check.md describes it. It holds no task's options.
func (r *Result) JSON() ([]byte, error) {
	type jsonTask struct {
		Position
		Name   string `json:"name"`
		RunsOn Runner `json:"runs_on"`
		Module string `json:"module,omitempty"`
	}
	report := struct {
		Ansible  string         `json:"ansible"`
		Files    int            `json:"files"`
		Errors   int            `json:"errors"`
		Warnings int            `json:"warnings"`
		RunsOn   map[Runner]int `json:"runs_on"`
		Findings []Finding      `json:"findings"`
		Tasks    []jsonTask     `json:"tasks"`
		Unread   []Position     `json:"unread"`
	}{
		Ansible:  r.AnsibleVersion,
		Files:    r.Files,
		Errors:   r.Count(Error),
		Warnings: r.Count(Warning),
		RunsOn:   countByRunner(r.distinctTasks()),
		Findings: append([]Finding{}, r.Findings...),
		Tasks:    []jsonTask{},
		Unread:   append([]Position{}, r.Unread...),
	}
	for _, task := range r.distinctTasks() {
		row := jsonTask{Position: task.Position, Name: task.Name, RunsOn: task.RunsOn}
		if task.Module != nil {
			row.Module = task.Module.Names().Name
		}
		report.Tasks = append(report.Tasks, row)
	}
	text, err := json.MarshalIndent(report, "", "  ")
	return append(text, '\n'), err
}
