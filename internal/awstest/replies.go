package awstest

import (
	"encoding/json"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// Paging is how an operation pages.
type Paging struct {
	// Usual is the size of a page when the request gives none, and Most the largest that it may ask for.
	Usual, Most int32
	// Code is that of the refusal of a bad size or token.
	Code string
}

// Page cuts one page from items, and returns the token of the next, or nil.
func Page[T any](paging Paging, items []T, token *string, size *int32) ([]T, *string, error) {
	if size == nil {
		size = &paging.Usual
	}
	if *size < 1 || *size > paging.Most {
		return nil, nil, Refusal(paging.Code, "The page size must be between 1 and %d", paging.Most)
	}
	start := 0
	if aws.ToString(token) != "" {
		var err error
		start, err = strconv.Atoi(*token)
		if err != nil || start < 0 {
			return nil, nil, Refusal(paging.Code, "The token '%s' is invalid", *token)
		}
	}
	start = min(start, len(items)) // items may have been deleted since the last page
	end := start + int(*size)
	if end >= len(items) {
		return items[start:], nil, nil
	}
	return items[start:end], new(strconv.Itoa(end)), nil
}

// Copy makes a deep copy, so that a reply shares nothing with a service's state.
// Fields are matched by name, so it also turns a request's type into a reply's.
func Copy[To any](from any) To {
	var to To
	text, err := json.Marshal(from)
	if err == nil {
		err = json.Unmarshal(text, &to)
	}
	if err != nil {
		panic(err)
	}
	return to
}
