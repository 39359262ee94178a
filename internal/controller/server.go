package controller

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
)

// The limits of handles. Each has its own rate, and all wrong tokens share one, so that no flood shuts another's gate.
const (
	maxBody             = 32 << 10
	perSecond, burst    = 5, 30
	rememberedLimiters  = 10_000
	limiterForAllMisses = ""
)

type server struct {
	connection *kube.Connection
	cache      cache.Cache
	observer   *observer
	limiters   *lru.Cache
}

func newServer(ctx context.Context, connection *kube.Connection, c cache.Cache, o *observer) http.Handler {
	s, mux := &server{connection, c, o, lru.New(rememberedLimiters)}, http.NewServeMux()
	mux.HandleFunc(program.HandlePath+"{token}", s.handle)
	mux.Handle("GET /metrics", promhttp.HandlerFor(metrics.Registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if !s.ready(r.Context()) || ctx.Err() != nil {
			http.Error(w, "not ready", http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "ok\n")
	})
	return mux
}

func (s *server) ready(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	return s.cache.WaitForCacheSync(ctx)
}

func (s *server) handle(w http.ResponseWriter, r *http.Request) {
	code, message := s.signal(w, r)
	s.observer.handles.WithLabelValues(strconv.Itoa(code)).Inc()
	switch code {
	case http.StatusMethodNotAllowed:
		w.Header().Set("Allow", http.MethodPost)
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(map[string]string{"message": message}) // the caller may have gone
}

// signal answers a request to a handle. Neither the answer nor the log has its token.
func (s *server) signal(w http.ResponseWriter, r *http.Request) (int, string) {
	const unavailable = "the cluster does not answer; try again"
	if !s.ready(r.Context()) {
		return http.StatusServiceUnavailable, unavailable
	}
	fingerprint := program.Fingerprint(r.PathValue("token"))
	found, err := find(r.Context(), s.cache, "", byHandle, string(fingerprint))
	switch {
	case err != nil:
		return http.StatusServiceUnavailable, unavailable
	case len(found) == 0 && s.allow(limiterForAllMisses):
		return http.StatusNotFound, "there is no such handle"
	case len(found) == 0 || !s.allow(fingerprint):
		return http.StatusTooManyRequests, "too many requests"
	case r.Method != http.MethodPost:
		return http.StatusMethodNotAllowed, "a handle takes a POST"
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if errors.As(err, new(*http.MaxBytesError)) {
		return http.StatusRequestEntityTooLarge, fmt.Sprintf("the body has more than %d KiB", maxBody>>10)
	}
	var vote ops.Vote
	if err == nil {
		vote, err = ops.ParseHandleBody(body)
	}
	if err != nil {
		return http.StatusBadRequest, err.Error()
	}
	// A fingerprint is no secret, and somebody may have copied it into a Release of their own. The first to have it is the true one.
	work := slices.MinFunc(found, byAge)
	key := types.NamespacedName{Namespace: work.Namespace, Name: work.Labels[v1alpha1.ApplicationLabel]}
	note, err := ops.SignalByHandle(r.Context(), engine.New(r.Context(), s.connection, s.connection, key), work.UID, fingerprint, vote)
	for reason, code := range map[error]int{ops.ErrWorkOver: http.StatusGone, ops.ErrGateOver: http.StatusConflict, ops.ErrTooManySignals: http.StatusTooManyRequests} {
		if errors.Is(err, reason) {
			return code, err.Error()
		}
	}
	if problems, refused := errors.AsType[problem.List](err); refused {
		return http.StatusBadRequest, problems.Error()
	} else if err != nil {
		s.observer.log.Error("a handle's Signal was not made", "namespace", key.Namespace, "application", key.Name, "error", err)
		return http.StatusServiceUnavailable, unavailable
	}
	s.observer.log.Info(note, "namespace", key.Namespace, "application", key.Name)
	return http.StatusOK, note
}

func (s *server) allow(fingerprint v1alpha1.Digest) bool {
	known, _ := s.limiters.Get(fingerprint)
	limiter, ok := known.(*rate.Limiter)
	if !ok {
		limiter = rate.NewLimiter(perSecond, burst)
		s.limiters.Add(fingerprint, limiter)
	}
	return limiter.Allow()
}
