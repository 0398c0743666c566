package check

import "github.com/ansiblego/ansible-go-aws/internal/differences"

func (c *checker) loadDifferences() {
	var err error
	if c.differences, err = differences.Load(); err != nil {
		panic(err) // the list is part of the program, and its tests load it
	}
}

// noteDifferences adds a note for each difference from the Python module that concerns a task of ours.
func (c *checker) noteDifferences(task Task) {
	described := differences.Task{Module: task.Module.Names().Name, Name: task.Name, Options: task.Inspection.Options}
	for _, field := range task.node.Fields {
		described.Keywords = append(described.Keywords, field.Key)
	}
	for _, difference := range c.differences.For(described) {
		note := Finding{Position: task.Position, Level: Note, Message: difference.Text(), Important: difference.Hurts}
		c.result.Findings = append(c.result.Findings, note)
	}
}
