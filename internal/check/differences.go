package check

import (
	"regexp"
	"strings"
	"sync"

	"github.com/ansiblego/ansible-go-aws/internal/catalog"
	"github.com/ansiblego/ansible-go-aws/internal/differences"
)

func (c *checker) loadDifferences() {
	var err error
	if c.differences, err = differences.Load(); err != nil {
		panic(err) // the list is part of the program, and its tests load it
	}
}

// noteDifferences adds a note for each difference from the Python module that concerns a task of ours.
func (c *checker) noteDifferences(task Task, s scope) {
	described := differences.Task{Module: task.Module.Names().Name, Name: task.Name, Options: task.Inspection.Options}
	for _, field := range task.node.Fields {
		described.Keywords = append(described.Keywords, field.Key)
	}
	if variable := task.node.Get("register").Text(); variable != "" {
		described.Reads = func(key string) bool { return c.keysReadIn(s.file)[variable+"."+key] }
	}
	isWrittenForUs := strings.HasPrefix(task.Name, catalog.Collection+".")
	for _, difference := range c.differences.For(described) {
		if isWrittenForUs && !difference.Hurts {
			continue
		}
		note := Finding{Position: task.Position, Level: Note, Message: difference.Text(), Important: difference.Hurts}
		c.result.Findings = append(c.result.Findings, note)
	}
}

// keyPattern matches result.msg and result['msg'].
var keyPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\w+)(?:\.|\[['"])(\w+)`) })

func (c *checker) keysReadIn(path string) map[string]bool {
	if c.keysRead[path] == nil {
		c.keysRead[path] = map[string]bool{}
		for _, match := range keyPattern().FindAllSubmatch(c.read(path).Text, -1) {
			c.keysRead[path][string(match[1])+"."+string(match[2])] = true
		}
	}
	return c.keysRead[path]
}
