package awsx

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"
)

// HTTP/2 gives a request an open connection at once, before it can be cancelled. A bad request would spoil it.
func TestConnectingAheadLeavesAnHTTP2ConnectionAlone(t *testing.T) {
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	call := func() {
		response, err := server.Client().Head(server.URL)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
	}

	call()
	p := &pool{client: server.Client()}
	p.connect(t.Context(), url.URL{Scheme: "https", Host: server.Listener.Addr().String()})
	call()
	if connections.Load() != 1 {
		t.Errorf("%d connections", connections.Load())
	}
}
