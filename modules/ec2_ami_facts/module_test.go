package ec2amifacts

import (
	"testing"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func TestAnImageOfAnyOwnerGivenMatches(t *testing.T) {
	for want, owners := range map[string][]string{
		`{"filters":[{"name":"owner-id","values":["099720109477","123456789012"]}]}`: {"099720109477", "123456789012"},
		`{"filters":[{"name":"owner-alias","values":["amazon"]}]}`:                   {"amazon"},
		`{"owners":["self","099720109477"]}`:                                         {"self", "099720109477"},
		`{"owners":["amazon","099720109477"]}`:                                       {"amazon", "099720109477"},
		`{}`:                                                                         {"self", "anyone"},
	} {
		input, _ := params{Owners: owners}.request(t.Context())
		if got := string(ansiblemod.Marshal(input)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestLimitsOwner(t *testing.T) {
	for _, c := range []struct {
		params params
		want   bool
	}{
		{params{}, false},
		{params{Owners: []string{}, Filters: ec2x.Filters{"name": "node-*"}}, false},
		{params{ExecutableUsers: []string{"self"}, Filters: ec2x.Filters{"is-public": false}}, false},
		{params{Owners: []string{"amazon", "*"}}, false},
		{params{Owners: []string{"self"}}, true},
		{params{Owners: []string{"amazon"}}, true},
		{params{ImageIDs: []string{"ami-1"}}, true},
		{params{Filters: ec2x.Filters{"owner-id": "123456789012"}}, true},
	} {
		if input, _ := c.params.request(t.Context()); limitsOwner(input) != c.want {
			t.Errorf("%s: want %v", ansiblemod.Marshal(input), c.want)
		}
	}
}
