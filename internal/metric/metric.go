// Package metric holds the options that name a CloudWatch metric, which alarms and scaling policies share.
package metric

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Dimension narrows a metric, as to one group. Playbooks write its keys either way.
type Dimension struct {
	Name  string `arg:"name,required" aliases:"Name" doc:"Name of the dimension."`
	Value string `arg:"value,required" aliases:"Value" doc:"Its value."`
}

// Metric names one metric.
type Metric struct {
	Namespace  string      `arg:"namespace,required" doc:"Namespace of the metric, such as AWS/EC2."`
	Name       string      `arg:"metric_name,required" doc:"Name of the metric."`
	Dimensions []Dimension `arg:"dimensions,omitempty" doc:"Its dimensions."`
}

// Query holds what every item of a list of metrics and expressions has.
type Query struct {
	ID         string  `arg:"id,required" doc:"Name by which expressions refer to this item. It starts with a lower-case letter."`
	Expression *string `arg:"expression,omitempty" doc:"A metric math expression. Give this or metric_stat."`
	Label      *string `arg:"label,omitempty" doc:"Name to show in graphs."`
	ReturnData *bool   `arg:"return_data,omitempty" doc:"Whether this item is the final result. AWS takes omitted for true, so write false in all the others."`
}

// CheckQueries applies AWS's rules for a list of metrics and expressions.
func CheckQueries(queries []Query) error {
	validID := regexp.MustCompile(`^[a-z][A-Za-z0-9_]*$`)
	var ids []string
	for _, query := range queries {
		if !validID.MatchString(query.ID) {
			return fmt.Errorf("the id %q must start with a lower-case letter, and hold only letters, digits and underscores", query.ID)
		}
		if slices.Contains(ids, query.ID) {
			return fmt.Errorf("the id %q is used twice", query.ID)
		}
		ids = append(ids, query.ID)
	}
	return nil
}

// Rules says that an item is a metric or an expression. The struct that embeds Query declares metric_stat.
func (Query) Rules() ansiblemod.Rules {
	either := [][]string{{"expression", "metric_stat"}}
	return ansiblemod.Rules{MutuallyExclusive: either, RequiredOneOf: either}
}
