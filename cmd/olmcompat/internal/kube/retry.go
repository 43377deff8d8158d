package kube

import (
	"net/http"
	"strconv"
	"time"
)

const (
	// maxRetries is client-go's.
	maxRetries = 10
	// maxWaiting bounds all the pauses of one request, as client-go's timeout does.
	maxWaiting = time.Minute
)

// retryAfter is how long the server asks to be left alone. As in client-go,
// an answer that names no number of seconds is final.
func retryAfter(response *http.Response) (pause time.Duration, retry bool) {
	seconds, err := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 32)
	busy := response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError
	return time.Duration(max(0, seconds)) * time.Second, busy && err == nil
}

// send repeats a request for as long as the server asks it to. That is safe
// for a patch too, which holds the resourceVersion that it is for.
func (c client) send(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	var waited time.Duration
	for retries := 0; ; retries++ {
		response, err := c.http.Do(request)
		if err != nil {
			return nil, err
		}
		pause, retry := retryAfter(response)
		if waited += pause; !retry || retries == maxRetries || waited > maxWaiting {
			return response, nil
		}
		_ = response.Body.Close()
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		request = request.Clone(ctx)
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
}
