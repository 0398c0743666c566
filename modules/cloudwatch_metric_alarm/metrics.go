package cloudwatchmetricalarm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/metric"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type queryOptions struct {
	metric.Query
	Stat    *statOptions `arg:"metric_stat,omitempty" doc:"A metric to read."`
	Period  *int32       `arg:"period,omitempty" min:"1" doc:"Seconds in a period of the expression."`
	Account *string      `arg:"account_id,omitempty" doc:"Account that holds the metric, if it is another."`
}

type statOptions struct {
	Metric metric.Metric      `arg:"metric,required" doc:"The metric."`
	Period int32              `arg:"period,required" min:"1" doc:"Seconds in a period."`
	Stat   string             `arg:"stat,required" doc:"How the data points of a period are combined, such as Sum or p99."`
	Unit   types.StandardUnit `arg:"unit,omitempty" doc:"Unit of the metric."`
}

func queriesOf(options []queryOptions) ([]types.MetricDataQuery, error) {
	var queries []types.MetricDataQuery
	var common []metric.Query
	for _, given := range options {
		query := types.MetricDataQuery{
			Id:         &given.ID,
			Expression: given.Expression,
			Label:      given.Label,
			ReturnData: given.ReturnData,
			Period:     given.Period,
			AccountId:  given.Account,
		}
		if given.Stat != nil {
			if err := checkUnit(given.Stat.Unit); err != nil {
				return nil, err
			}
			query.MetricStat = given.Stat.metricStat()
		}
		queries = append(queries, query)
		common = append(common, given.Query)
	}
	return queries, metric.CheckQueries(common)
}

func (o *statOptions) metricStat() *types.MetricStat {
	named := &types.Metric{Namespace: &o.Metric.Namespace, MetricName: &o.Metric.Name}
	for _, dimension := range o.Metric.Dimensions {
		named.Dimensions = append(named.Dimensions, types.Dimension{Name: &dimension.Name, Value: &dimension.Value})
	}
	return &types.MetricStat{Metric: named, Period: &o.Period, Stat: &o.Stat, Unit: o.Unit}
}

// viewQueries fills in AWS's default, and sorts what has no order.
func viewQueries(queries []types.MetricDataQuery) []types.MetricDataQuery {
	var view []types.MetricDataQuery
	for _, query := range queries {
		query.ReturnData = cmp.Or(query.ReturnData, new(true))
		query.Expression = awsx.NilIfEmpty(query.Expression)
		query.Label = awsx.NilIfEmpty(query.Label)
		if query.MetricStat != nil && query.MetricStat.Metric != nil {
			stat, named := *query.MetricStat, *query.MetricStat.Metric
			named.Dimensions = sortedDimensions(named.Dimensions)
			stat.Metric = &named
			query.MetricStat = &stat
		}
		view = append(view, query)
	}
	sorting.SortFunc(view, func(a, b types.MetricDataQuery) int { return cmp.Compare(aws.ToString(a.Id), aws.ToString(b.Id)) })
	return view
}

// dimensionsOf reads the dimensions option. An empty value is refused, since leaving it out would watch another metric.
func dimensionsOf(given map[string]any) ([]types.Dimension, error) {
	var dimensions []types.Dimension
	for name, value := range given {
		values, isList := value.([]any)
		if !isList {
			values = []any{value}
		}
		if strings.TrimSpace(name) == "" {
			return nil, errors.New("dimensions: a name is empty")
		}
		if len(values) == 0 {
			return nil, fmt.Errorf("dimensions: %s has no value", name)
		}
		for _, item := range values {
			switch item.(type) {
			case map[string]any, []any:
				return nil, fmt.Errorf("dimensions: the value of %s must be text", name)
			}
			text := strings.TrimSpace(ansiblemod.Text(item))
			if text == "" {
				return nil, fmt.Errorf("dimensions: %s has no value", name)
			}
			dimensions = append(dimensions, types.Dimension{Name: &name, Value: &text})
		}
	}
	return sortedDimensions(dimensions), nil
}

// sortedDimensions returns nil if there are none.
func sortedDimensions(dimensions []types.Dimension) []types.Dimension {
	return sorting.SortedFunc(slices.Values(dimensions), func(a, b types.Dimension) int {
		return cmp.Or(cmp.Compare(aws.ToString(a.Name), aws.ToString(b.Name)), cmp.Compare(aws.ToString(a.Value), aws.ToString(b.Value)))
	})
}
