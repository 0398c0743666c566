// Package iamfake is an in-memory IAM: roles, instance profiles, server certificates,
// managed policies, and the inline policies of roles, users and groups.
//
// Its sources are the IAM API Reference, and for limits "IAM and AWS STS quotas"
// in the IAM User Guide. It stores policies, and does not evaluate them.
package iamfake

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// Service is an account's IAM.
type Service struct {
	State State
	// Lag is how long a write takes to show in reads (the User Guide's
	// "Changes that I make are not always immediately visible").
	Lag time.Duration
	// ShortPages, if set, caps each page. IAM "might return fewer results, even
	// when there are more results available" (MaxItems, in the API Reference).
	ShortPages int32

	earlier []snapshot // oldest first
	created int
}

// State is all that IAM holds. The keys are names, or for policies ARNs, in lower
// case: names "are not distinguished by case" (CreateRole, in the API Reference).
type State struct {
	Roles        map[string]*Role
	Users        map[string]Inline
	Groups       map[string]Inline
	Policies     map[string]*Policy
	Profiles     map[string]*Profile
	Certificates map[string]*Certificate
}

// snapshot is the state just before a write, and when reads stop showing it.
type snapshot struct {
	state State
	until time.Time
}

// Of returns the account's service, which it adds on first use.
func Of(a *awstest.Account) *Service {
	return awstest.Service(a, func() *Service {
		return &Service{State: State{
			Roles:        map[string]*Role{},
			Users:        map[string]Inline{},
			Groups:       map[string]Inline{},
			Policies:     map[string]*Policy{},
			Profiles:     map[string]*Profile{},
			Certificates: map[string]*Certificate{},
		}}
	})
}

// BeforeWrite keeps the state for the reads that lag.
func (s *Service) BeforeWrite() {
	if s.Lag > 0 {
		s.earlier = append(s.earlier, snapshot{state: awstest.Copy[State](s.State), until: time.Now().Add(s.Lag)})
	}
}

// visible returns the state as it was Lag ago.
func (s *Service) visible() State {
	for _, earlier := range s.earlier {
		if time.Now().Before(earlier.until) {
			return earlier.state
		}
	}
	return s.State
}

// nextID returns an id of IAM's form, such as AROA00000000000000001 for a role.
func (s *Service) nextID(prefix string) *string {
	s.created++
	return new(fmt.Sprintf("%s%017d", prefix, s.created))
}

// paging is that of every list (MaxItems, in the API Reference).
var paging = awstest.Paging{Usual: 100, Most: 1000, Code: "ValidationError"}

func cutPage[T any](s *Service, items []T, marker *string, size *int32) ([]T, *string, error) {
	page, next, err := awstest.Page(paging, items, marker, size)
	if s.ShortPages > 0 && len(page) > int(s.ShortPages) {
		return awstest.Page(paging, items, marker, &s.ShortPages)
	}
	return page, next, err
}

func key(name *string) string { return strings.ToLower(aws.ToString(name)) }

// find returns an entity by name, or IAM's refusal.
func find[T any](entities map[string]T, kind string, name *string) (T, error) {
	entity, found := entities[key(name)]
	if !found {
		return entity, awstest.Refusal("NoSuchEntity", "The %s with name %s cannot be found.", kind, aws.ToString(name))
	}
	return entity, nil
}

// inOrder returns the entities sorted by name.
func inOrder[T any](entities map[string]T) []T {
	var list []T
	for _, name := range slices.Sorted(maps.Keys(entities)) {
		list = append(list, entities[name])
	}
	return list
}

func arnOf(kind, path, name string) *string {
	return new("arn:aws:iam::" + awstest.AccountID + ":" + kind + path + name)
}

// checkName applies the pattern and length that the API Reference gives for names.
func checkName(name *string, longest int) error {
	text := aws.ToString(name)
	if len(text) > longest || !namePattern.MatchString(text) {
		return awstest.Refusal("ValidationError", "The specified value for the name %q is invalid.", text)
	}
	return nil
}

var namePattern = regexp.MustCompile(`^[\w+=,.@-]+$`)

func overQuota(quota string, most int) error {
	return awstest.Refusal("LimitExceeded", "Cannot exceed quota for %s: %d", quota, most)
}

// checkDocument accepts a JSON object with a Statement. It knows no more of the policy grammar.
func checkDocument(document *string) error {
	var policy struct{ Statement any }
	if json.Unmarshal([]byte(aws.ToString(document)), &policy) != nil || policy.Statement == nil {
		return awstest.Refusal("MalformedPolicyDocument", "Syntax errors in policy.")
	}
	return nil
}

// documentSize leaves out white space, as the quotas do.
func documentSize(document string) int { return len(strings.Join(strings.Fields(document), "")) }

// encoded is how every reply gives a document: "URL-encoded compliant with RFC 3986" (GetRole).
func encoded(document string) *string {
	return new(strings.ReplaceAll(url.QueryEscape(document), "+", "%20"))
}
