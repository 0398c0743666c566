package awsx

import (
	"strings"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// ResponseMetadata describes the HTTP exchange of a call that succeeded, as the Python modules do.
func ResponseMetadata(metadata middleware.Metadata) map[string]any {
	reply, ok := awsmiddleware.GetRawResponse(metadata).(*smithyhttp.Response)
	if !ok {
		return nil
	}
	requestID, _ := awsmiddleware.GetRequestIDMetadata(metadata)
	attempts, _ := retry.GetAttemptResults(metadata)
	return responseMetadata(requestID, reply, len(attempts.Results))
}

func responseMetadata(requestID string, reply *smithyhttp.Response, attempts int) map[string]any {
	headers := map[string]string{}
	for name, values := range reply.Header {
		headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	return map[string]any{
		"request_id":       requestID,
		"http_status_code": reply.StatusCode,
		"http_headers":     headers,
		"retry_attempts":   max(attempts-1, 0),
	}
}
