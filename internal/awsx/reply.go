package awsx

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

var (
	errCutOff       = errors.New("the reply was cut off")
	errForeignReply = errors.New("the reply is not one of AWS's")
)

// checkReply reads a whole reply before the SDK decodes it. The SDK takes an
// empty body or a web page for an empty list, which would read as "absent",
// and does not retry a body that ends early.
func checkReply(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
	out, metadata, err := next.HandleDeserialize(ctx, in)
	reply, ok := out.RawResponse.(*smithyhttp.Response)
	if err != nil || !ok {
		return out, metadata, err
	}
	var body bytes.Buffer
	body.Grow(int(min(max(reply.ContentLength, 0), 32<<20)) + bytes.MinRead)
	_, err = body.ReadFrom(reply.Body)
	_ = reply.Body.Close()
	reply.Body = io.NopCloser(&body)
	if err != nil {
		return out, metadata, fmt.Errorf("%w: %w", errCutOff, err)
	}
	switch status := reply.StatusCode; {
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests: // retried whatever they say
	case status >= http.StatusMultipleChoices && body.Len() == 0:
		err = errForeignReply
	default:
		err = checkDocument(body.Bytes())
	}
	return out, metadata, err
}

// checkDocument accepts a complete XML document whose root is named ...Response.
func checkDocument(body []byte) error {
	body = bytes.TrimSpace(body)
	if bytes.HasPrefix(body, []byte("<?")) {
		_, body, _ = bytes.Cut(body, []byte("?>"))
		body = bytes.TrimSpace(body)
	}
	tag, rest, closed := bytes.Cut(body, []byte(">"))
	if len(body) == 0 || body[0] == '<' && !closed {
		return errCutOff
	}
	names := bytes.FieldsFunc(tag, func(r rune) bool { return r <= ' ' || r == '<' || r == '/' })
	switch {
	case body[0] != '<' || len(names) == 0 || !bytes.HasSuffix(names[0], []byte("Response")):
		return errForeignReply
	case bytes.HasSuffix(rest, fmt.Appendf(nil, "</%s>", names[0])), len(rest) == 0 && bytes.HasSuffix(tag, []byte("/")):
		return nil
	}
	return errCutOff
}
