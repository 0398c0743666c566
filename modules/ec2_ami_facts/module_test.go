package ec2amifacts

import (
	"testing"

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
