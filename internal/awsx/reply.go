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

// maxReplyBuffer bounds the memory that is set aside on the word of a Content-Length header.
const maxReplyBuffer = 32 << 20

// checkReply reads a whole reply before the SDK decodes it. The SDK takes an
// empty body or a web page for an empty list, which would read as "absent",
// and does not retry a body that ends early.
func checkReply(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
	out, metadata, err := next.HandleDeserialize(ctx, in)
	reply, isHTTP := out.RawResponse.(*smithyhttp.Response)
	if err != nil || !isHTTP {
		return out, metadata, err
	}
	body, err := bufferBody(reply)
	switch status := reply.StatusCode; {
	case err != nil:
		err = fmt.Errorf("%w: %w", errCutOff, err)
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests:
		// The status is enough, whatever the body says.
	case status >= http.StatusMultipleChoices && len(body) == 0:
		err = errForeignReply
	case asksForCBOR(in.Request):
		err = checkCBOR(reply.Header, body, isWrite(ctx))
	default:
		err = checkXML(body)
	}
	return out, metadata, err
}

// bufferBody reads a reply's body, and leaves it to be read again.
func bufferBody(reply *smithyhttp.Response) ([]byte, error) {
	promised := min(max(reply.ContentLength, 0), maxReplyBuffer)
	body := bytes.NewBuffer(make([]byte, 0, promised+bytes.MinRead))
	_, err := body.ReadFrom(reply.Body)
	_ = reply.Body.Close()
	reply.Body = io.NopCloser(body)
	return body.Bytes(), err
}
