package rest

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
)

// replicationAttribute, on the root, is the default replication factor up to which files have been raised.
// In the namespace, it follows a rollback and outlives an uninstall.
const replicationAttribute = "trusted.ferry.replication"

// ReplicationRequest names the replication factor that files are to have, and HDFS's free space.
type ReplicationRequest struct {
	Target    int
	FreeBytes int64
}

// ReplicationResult counts the files that were raised. If MissingBytes is set, their replicas did not fit, and none was.
type ReplicationResult struct{ FileCount, MissingBytes int64 }

// RaiseReplication raises the files that got a lower replication factor as the cluster's default.
// A file below the previous default was written so on purpose, and is left. Until a call has raised all, the next tries again.
func (h *HDFS) RaiseReplication(ctx context.Context, request ReplicationRequest) (result ReplicationResult, err error) {
	previous, err := h.getRaisedReplication(ctx)
	if err != nil || previous == request.Target {
		return result, err
	}
	walkCandidates := func(visit func(string, Entry) error) error {
		if previous > request.Target {
			return nil
		}
		return h.WalkFiles(ctx, "/", func(path string, file Entry) error {
			if file.ErasureCoded || file.Replication < previous || file.Replication >= request.Target {
				return nil
			}
			return visit(path, file)
		})
	}
	var fileCount, byteCount atomic.Int64
	err = walkCandidates(func(_ string, file Entry) error {
		fileCount.Add(1)
		byteCount.Add(file.Size * int64(request.Target-file.Replication))
		return nil
	})
	if result.MissingBytes = max(0, byteCount.Load()-request.FreeBytes); err != nil || result.MissingBytes > 0 {
		return result, err
	}
	factor := strconv.Itoa(request.Target)
	if result.FileCount = fileCount.Load(); result.FileCount > 0 {
		// A file that HDFS refuses, as for a quota, does not stop the others.
		var refusal atomic.Pointer[fs.PathError]
		if err := walkCandidates(func(path string, _ Entry) error {
			err := h.change(ctx, http.MethodPut, "SETREPLICATION", path, url.Values{"replication": {factor}}, nil)
			if refused, ok := errors.AsType[*fs.PathError](err); ok && !errors.Is(err, fs.ErrNotExist) {
				refusal.CompareAndSwap(nil, refused)
				return nil
			}
			return err
		}); err != nil {
			return result, err
		}
		if refused := refusal.Load(); refused != nil {
			return result, refused
		}
	}
	query := url.Values{"xattr.name": {replicationAttribute}, "xattr.value": {strconv.Quote(factor)}, "flag": {"CREATE,REPLACE"}}
	return result, h.change(ctx, http.MethodPut, "SETXATTR", "/", query, nil)
}

func (h *HDFS) getRaisedReplication(ctx context.Context) (int, error) {
	var reply struct {
		XAttrs []struct{ Name, Value string }
	}
	err := h.getJSON(ctx, "GETXATTRS", "/", url.Values{"encoding": {"text"}}, &reply)
	for _, attribute := range reply.XAttrs {
		if attribute.Name == replicationAttribute {
			return strconv.Atoi(strings.Trim(attribute.Value, `"`))
		}
	}
	return 1, err
}

// HasReplicationBelow reports whether any file has a replication factor below limit. An erasure-coded file has 1.
func (h *HDFS) HasReplicationBelow(ctx context.Context, limit int) (bool, error) {
	err := h.WalkFiles(ctx, "/", func(_ string, file Entry) error {
		if file.Replication < limit {
			return fs.SkipAll
		}
		return nil
	})
	if errors.Is(err, fs.SkipAll) {
		return true, nil
	}
	return false, err
}
