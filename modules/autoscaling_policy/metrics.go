package autoscalingpolicy

import (
	"cmp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/metric"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
)

// queriesOptions is a custom metric of a predictive policy.
type queriesOptions struct {
	Queries []queryOptions `arg:"metric_data_queries,required" doc:"The metrics and expressions that make up the metric."`
}

type queryOptions struct {
	metric.Query
	Stat *statOptions `arg:"metric_stat,omitempty" doc:"A metric to read."`
}

type statOptions struct {
	Metric metric.Metric `arg:"metric,required" doc:"The metric."`
	Stat   string        `arg:"stat,required" doc:"How its data points are combined, such as Sum."`
	Unit   *string       `arg:"unit,omitempty" doc:"Its unit."`
}

func (o *queriesOptions) check() error {
	if o == nil {
		return nil
	}
	var queries []metric.Query
	for _, query := range o.Queries {
		queries = append(queries, query.Query)
	}
	return metric.CheckQueries(queries)
}

func (o *queriesOptions) queries() []types.MetricDataQuery {
	var queries []types.MetricDataQuery
	for _, given := range o.Queries {
		query := types.MetricDataQuery{Id: &given.ID, Expression: given.Expression, Label: given.Label, ReturnData: given.ReturnData}
		if stat := given.Stat; stat != nil {
			query.MetricStat = &types.MetricStat{
				Metric: &types.Metric{
					Namespace:  &stat.Metric.Namespace,
					MetricName: &stat.Metric.Name,
					Dimensions: dimensionsOf(stat.Metric.Dimensions),
				},
				Stat: &stat.Stat,
				Unit: stat.Unit,
			}
		}
		queries = append(queries, query)
	}
	return queries
}

// viewQueries fills in AWS's default, and sorts what has no order.
func viewQueries(queries []types.MetricDataQuery) []types.MetricDataQuery {
	var view []types.MetricDataQuery
	for _, query := range queries {
		query.ReturnData = cmp.Or(query.ReturnData, new(true))
		if query.MetricStat != nil && query.MetricStat.Metric != nil {
			query.MetricStat = new(*query.MetricStat)
			query.MetricStat.Metric = new(*query.MetricStat.Metric)
			query.MetricStat.Metric.Dimensions = sortedDimensions(query.MetricStat.Metric.Dimensions)
		}
		view = append(view, query)
	}
	sorting.SortFunc(view, func(a, b types.MetricDataQuery) int { return cmp.Compare(aws.ToString(a.Id), aws.ToString(b.Id)) })
	return view
}

func dimensionsOf(given []metric.Dimension) []types.MetricDimension {
	var dimensions []types.MetricDimension
	for _, dimension := range given {
		dimensions = append(dimensions, types.MetricDimension{Name: &dimension.Name, Value: &dimension.Value})
	}
	return dimensions
}

// sortedDimensions returns nil if there are none.
func sortedDimensions(dimensions []types.MetricDimension) []types.MetricDimension {
	return sorting.SortedFunc(slices.Values(dimensions), func(a, b types.MetricDimension) int {
		return cmp.Or(cmp.Compare(aws.ToString(a.Name), aws.ToString(b.Name)), cmp.Compare(aws.ToString(a.Value), aws.ToString(b.Value)))
	})
}
