package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/catalog"
	"github.com/ansiblego/ansible-go-aws/internal/check/installed"
	"github.com/ansiblego/ansible-go-aws/internal/check/source"
)

// taskKey is the same for two visits to a task that would run the same way.
type taskKey struct {
	node    *source.Node
	runsOn  Runner
	options string
	open    bool
}

// checkModule checks a task that runs a module, and lists it if the module is for AWS.
func (c *checker) checkModule(node *source.Node, key source.Field, call moduleCall, s scope) {
	at := s.at(call.line)
	task := Task{Position: Position{c.shown(at.File), at.Line}, Name: call.name, RunsOn: OnPython, node: node}
	target := c.index.Resolve(call.name, s.Place)
	switch {
	case builtinName(call.name) == "import_playbook":
		c.reportUnread(Error, at, "import_playbook cannot be a task. Put it among the plays, or use import_tasks")
	case target.Ours != nil:
		task.RunsOn = OnGo
		task.Module = target.Ours
		c.checkRepeatedKeys(key.Value, s)
		c.checkOptions(&task, call, s)
		c.noteDifferences(task, s)
	case target.Shadows:
		c.report(Warning, at, "%s runs %s, not the Go module. Remove that file, or write %s.%[1]s",
			call.name, c.shown(target.File), catalog.Collection)
	case !target.Found() && c.isSurelyMissing(target):
		// A file that is checked without its play may get the name from the play's collections.
		if full := c.index.FullName(call.name, s.Place); full != "" && !s.inPlay && !target.Removed {
			c.report(Warning, at, "%s is found only if the play lists its collection. Write %s", call.name, full)
			target = c.index.Resolve(full, s.Place)
			break
		}
		task.RunsOn = OnNothing
		c.report(Error, at, "%s", c.explainMissing(call.name, target, s))
	}

	seen := taskKey{node, task.RunsOn, task.Input.Options, task.Input.MoreOptions}
	if isAWS(call.name, target) && !c.checked[seen] {
		c.checked[seen] = true
		c.result.Tasks = append(c.result.Tasks, task)
	}
}

// isSurelyMissing reports whether a name that was not found would also not be found by Ansible.
func (c *checker) isSurelyMissing(target installed.Target) bool {
	return c.ansible.Dir != "" || strings.HasPrefix(target.Name, catalog.Collection+".")
}

// checkDefaultsResolve reports the modules in an item's module_defaults that do not exist.
func (c *checker) checkDefaultsResolve(item *source.Node, s scope) {
	if c.ansible.Before(13) { // it passes over them
		return
	}
	for _, entries := range item.Get("module_defaults").AsList() {
		for _, entry := range entries.Entries() {
			if strings.HasPrefix(entry.Key, "group/") || source.IsTemplate(entry.Key) {
				continue
			}
			if target := c.index.Resolve(entry.Key, s.Place); !target.Found() && c.isSurelyMissing(target) {
				c.report(Error, s.at(entry.Line), "module_defaults: %s", c.explainMissing(entry.Key, target, s))
			}
		}
	}
}

// explainMissing says why a name runs nothing, and what to do.
func (c *checker) explainMissing(name string, target installed.Target, s scope) string {
	if successor := c.successor(name, target, s); successor != "" {
		return fmt.Sprintf("%s has been removed. Use %s", name, successor)
	}
	if target.Removed {
		return strings.Join(strings.Fields(name+" has been removed. "+target.Advice), " ")
	}
	if full := c.index.FullName(name, s.Place); full != "" {
		return fmt.Sprintf("%s is not found by its short name. Write %s", name, full)
	}
	if target.Missing != "" {
		subject := name
		if today := shortName(target.Name); today != shortName(name) {
			subject += ", now " + today + ","
		}
		return fmt.Sprintf("%s needs a collection that is not installed. Run: ansible-galaxy collection install %s", subject, target.Missing)
	}
	hint := "Check the name, or install the collection or role that has it"
	if similar := c.index.Similar(name, s.Place); similar != "" {
		hint = "Did you mean " + similar + "?"
	}
	return fmt.Sprintf("no installed module is called %s. %s", name, hint)
}

// successor returns what to use in place of a module that is gone, or "".
func (c *checker) successor(name string, target installed.Target, s scope) string {
	short := shortName(name)
	if isAWS(name, target) {
		if successor := catalog.Successor(short); successor != "" {
			return successor
		}
	}
	if stem, ok := strings.CutSuffix(name, "_facts"); ok && catalog.Renamed[short] == "" {
		if c.index.Resolve(stem+"_info", s.Place).Found() {
			return stem + "_info, and register its result"
		}
	}
	return ""
}

func shortName(name string) string { return name[strings.LastIndex(name, ".")+1:] }

// isAWS reports whether a task's module is for AWS.
func isAWS(name string, target installed.Target) bool {
	if target.Ours != nil || target.Shadows || strings.Contains(target.File, "/modules/cloud/amazon/") { // as in Ansible 2.9
		return true
	}
	return hasAWSName(name) || hasAWSName(target.Name)
}

var (
	awsCollections = []string{"amazon", "community.aws", "ansiblego.aws"}
	// awsServices are the first words of AWS modules' short names.
	awsServices = []string{
		"acm", "autoscaling", "aws", "cloudformation", "cloudfront", "cloudtrail", "cloudwatch", "cloudwatchevent", "cloudwatchlogs",
		"dynamodb", "ec2", "ecs", "efs", "eks", "elasticache", "elb", "iam", "kinesis", "kms", "lambda", "rds", "redshift",
		"route53", "s3", "sns", "sqs", "sts",
	}
)

// hasAWSName goes by the name alone, which is all there is when the module is not installed.
func hasAWSName(name string) bool {
	name = builtinName(name)
	if strings.Contains(name, ".") {
		return slices.ContainsFunc(awsCollections, func(collection string) bool { return strings.HasPrefix(name, collection+".") })
	}
	service, _, _ := strings.Cut(name, "_")
	return slices.Contains(awsServices, service)
}
