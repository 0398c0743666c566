package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/cli"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// maxPolicySize is IAM's limit on a managed policy, in characters other than white space.
const maxPolicySize = 6144

const (
	passRole         = "iam:PassRole"
	createLinkedRole = "iam:CreateServiceLinkedRole"
)

// Policy is the IAM policy that the tasks on Go need.
type Policy struct {
	Version   string
	Statement []Statement

	// wildcards lists the patterns that stand for single actions, so that the policy fits.
	wildcards []string
}

// Statement allows the actions of one service, or one IAM action that has a condition.
type Statement struct {
	Sid       string
	Effect    string
	Action    []string
	Resource  string
	Condition json.RawMessage `json:",omitempty"`
}

// Policy adds up what the tasks on Go need. It fails if that is nothing, since IAM takes no empty policy.
func (r *Result) Policy() (*Policy, error) {
	var actions []string
	for _, task := range r.Tasks {
		actions = append(actions, task.Inspection.Permissions...)
	}
	if len(actions) == 0 {
		return nil, errors.New("there is no policy to print: no task on Go calls AWS")
	}
	return fittingPolicy(sets.Sorted(actions))
}

// fittingPolicy names each action if there is room. If not, it replaces reads by wildcards, the least telling first.
func fittingPolicy(actions []string) (*Policy, error) {
	policy := newPolicy(actions)
	var wildcards []string
	for _, prefix := range []string{"elasticloadbalancing:Describe", "autoscaling:Describe", "ec2:Describe", "iam:List"} {
		others := slices.DeleteFunc(slices.Clone(actions), func(action string) bool { return strings.HasPrefix(action, prefix) })
		if policy.size() > maxPolicySize && len(others) < len(actions) {
			wildcards = append(wildcards, prefix+"*")
			actions = sets.Sorted(others, wildcards)
			policy = newPolicy(actions)
		}
	}
	if policy.size() > maxPolicySize {
		return nil, fmt.Errorf("the policy has %d characters, and IAM allows %d: make one for each playbook", policy.size(), maxPolicySize)
	}
	policy.wildcards = wildcards
	return policy, nil
}

func newPolicy(actions []string) *Policy {
	policy := &Policy{Version: "2012-10-17"}
	for _, action := range actions {
		statement := statementFor(action, actions)
		i := slices.IndexFunc(policy.Statement, func(s Statement) bool { return s.Sid == statement.Sid })
		if i < 0 {
			policy.Statement = append(policy.Statement, statement)
		} else {
			policy.Statement[i].Action = append(policy.Statement[i].Action, action)
		}
	}
	return policy
}

// statementFor returns a statement with one of a policy's actions. Actions that get the same Sid share one.
func statementFor(action string, all []string) Statement {
	service, _, _ := strings.Cut(action, ":")
	statement := Statement{Sid: strings.ReplaceAll(service, "-", ""), Effect: "Allow", Action: []string{action}, Resource: "*"}
	switch {
	case action == passRole: // apart, so that its Resource is easy to narrow
		statement.Sid = "PassRole"
		// The stars are for China's .cn. Not every call says which service gets the role.
		statement.Condition = conditionOn("StringLikeIfExists", "iam:PassedToService", "autoscaling.amazonaws.com*", "ec2.amazonaws.com*")
	case action == createLinkedRole:
		statement.Sid = "ServiceLinkedRoles"
		statement.Condition = conditionOn("StringLike", "iam:AWSServiceName", linkedServices(all)...)
	case service == "kms": // the tasks use keys only through EC2
		statement.Condition = conditionOn("StringLike", "kms:ViaService", "ec2.*")
	}
	return statement
}

func conditionOn(operator, key string, values ...string) json.RawMessage {
	list, _ := json.Marshal(values) // texts always have a JSON form
	return fmt.Appendf(nil, `{%q: {%q: %s}}`, operator, key, list)
}

// linkedServices returns the services that make their own role when an account first uses one of the actions.
func linkedServices(actions []string) []string {
	var services []string
	for _, action := range actions {
		switch action {
		case "autoscaling:CreateAutoScalingGroup":
			services = append(services, "autoscaling.amazonaws.com")
		case "cloudwatch:PutMetricAlarm": // for actions on instances, and for those of Systems Manager
			services = append(services, "events.amazonaws.com", "*.alarms.cloudwatch.amazonaws.com")
		case "ec2:RunInstances":
			services = append(services, "spot.amazonaws.com")
		case "elasticloadbalancing:CreateLoadBalancer", "elasticloadbalancing:CreateTargetGroup":
			services = append(services, "elasticloadbalancing.amazonaws.com")
		}
	}
	return sets.Sorted(services)
}

// JSON returns the policy document.
func (p *Policy) JSON() string {
	text, _ := json.MarshalIndent(p, "", "  ") // it holds only texts and fixed JSON
	return string(text) + "\n"
}

func (p *Policy) size() int { return len(strings.Join(strings.Fields(p.JSON()), "")) }

func (p *Policy) actions() (actions []string) {
	for _, statement := range p.Statement {
		actions = append(actions, statement.Action...)
	}
	return actions
}

// PolicyText returns what people should know beside the policy: the errors, and what it leaves out. The policy may be nil.
func (r *Result) PolicyText(policy *Policy) string {
	var lines []string
	for _, finding := range r.Findings {
		if finding.Level == Error {
			lines = append(lines, finding.line())
		}
	}
	tasks := r.distinctTasks()
	if policy != nil {
		lines = append(lines, policy.summary(countByRunner(tasks)[OnGo])...)
	}
	if broad := r.unnarrowed(); len(broad) > 0 {
		lines = append(lines, "Perhaps allowed too much, because a template or a mistake hides what the task does:")
		lines = append(lines, listPositions("  ", broad)...)
	}
	lines = append(lines, listModules("Not covered, because they run on Python:", OnPython, tasks)...)
	lines = append(lines, listModules("Not covered, because no module is installed:", OnNothing, tasks)...)
	if len(r.Unread) > 0 {
		lines = append(lines, "Perhaps not covered, because not all tasks could be read here:")
		lines = append(lines, listPositions("  ", r.Unread)...)
	}

	var b strings.Builder
	for _, line := range lines {
		b.WriteString(cli.Printable(line) + "\n")
	}
	return b.String()
}

// unnarrowed returns the tasks that get the actions of every state, or of options that they do not show.
func (r *Result) unnarrowed() []Position {
	var positions []Position
	for _, task := range r.Tasks {
		options := task.Inspection.Options
		templated := options["state"].Source == ansiblemod.Templated || options["action"].Source == ansiblemod.Templated
		hidden := templated || task.Input.MoreOptions || task.Inspection.Fails()
		if hidden && slices.ContainsFunc(task.Inspection.Permissions, awsx.IsWriteAction) && !slices.Contains(positions, task.Position) {
			positions = append(positions, task.Position)
		}
	}
	return positions
}

func (p *Policy) summary(tasks int) []string {
	actions := p.actions()
	lines := []string{fmt.Sprintf("The policy covers %s on Go: %s, %d of the %d characters that IAM allows.",
		counted(tasks, "task"), counted(len(actions), "action"), p.size(), maxPolicySize)}
	if p.wildcards != nil {
		lines = append(lines, "To fit, it allows "+strings.Join(p.wildcards, ", ")+". That is more than the tasks need.")
	}
	if slices.Contains(actions, passRole) {
		lines = append(lines, "It lets the caller pass any role to EC2 and Auto Scaling. Set the Resource of the statement PassRole to the roles that you use.")
	}
	return lines
}
