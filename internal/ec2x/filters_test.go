package ec2x

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestFilters(t *testing.T) {
	for _, c := range []struct {
		filters Filters
		want    string
	}{
		{Filters{"vpc_id": "a,b", "tag:my_tag": ""}, `tag:my_tag[""] vpc-id["a,b"]`},
		{Filters{"is-default": true, "owner-id": []any{json.Number("123456789012"), false}}, `is-default["true"] owner-id["123456789012" "false"]`},
		{Filters{"vpc-id": nil}, `the filter "vpc-id" has no value`},
		{Filters{"vpc-id": []any{"a", nil}}, `the filter "vpc-id" has no value`},
		{Filters{"tag": map[string]any{"Name": "a"}}, `the filter "tag" must be one value or a flat list`},
		{Filters{"": "a"}, "filters holds a filter with no name"},
		{Filters{"vpc-id": "a", "vpc_id": "b"}, `the filter "vpc-id" is given twice`},
	} {
		var got string
		search, err := NewDashedSearch(t.Context(), c.filters)
		for _, f := range search.Filters {
			got += fmt.Sprintf("%s%q ", *f.Name, f.Values)
		}
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%v: got %s, want %s", c.filters, got, c.want)
		}
	}
}
