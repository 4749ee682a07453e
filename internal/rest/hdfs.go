package rest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"ferry/internal/fault"
)

// HDFS is WebHDFS as one user. It is safe for concurrent use.
type HDFS struct {
	// NameNodes are host:port addresses, of which one is active.
	NameNodes []string
	User      string
	Via       Client

	active atomic.Int32
}

// Entry is a file or folder.
type Entry struct {
	Name     string `json:"pathSuffix"`
	Owner    string `json:"owner"`
	Type     string `json:"type"`
	Modified Millis `json:"modificationTime"`
	Group    string `json:"group"`
	// Mode is in octal.
	Mode string `json:"permission"`
	Size int64  `json:"length"`

	Replication  int  `json:"replication"`
	ErasureCoded bool `json:"ecBit"`
}

// IsDir reports whether the entry is a folder.
func (e Entry) IsDir() bool { return e.Type == "DIRECTORY" }

// Millis is a time as Java gives it.
type Millis int64

// Time is in UTC. It is zero for what is not a time of this era.
func (m Millis) Time() time.Time {
	const year3000 = 32503680000000
	if m <= 0 || m > year3000 {
		return time.Time{}
	}
	return time.UnixMilli(int64(m)).UTC()
}

// List hands over a folder's entries by name, in the NameNode's batches.
func (h *HDFS) List(ctx context.Context, folder string, visit func([]Entry) error) error {
	query := url.Values{}
	for {
		var reply struct {
			DirectoryListing struct {
				PartialListing   struct{ FileStatuses struct{ FileStatus []Entry } }
				RemainingEntries int
			}
		}
		if err := h.getJSON(ctx, "LISTSTATUS_BATCH", folder, query, &reply); err != nil {
			return err
		}
		entries := reply.DirectoryListing.PartialListing.FileStatuses.FileStatus
		if err := visit(entries); err != nil || len(entries) == 0 || reply.DirectoryListing.RemainingEntries == 0 {
			return err
		}
		query.Set("startAfter", entries[len(entries)-1].Name)
	}
}

// Each is List, one entry at a time.
func (h *HDFS) Each(ctx context.Context, folder string, visit func(Entry) error) error {
	return h.List(ctx, folder, func(entries []Entry) error {
		for _, entry := range entries {
			if err := visit(entry); err != nil {
				return err
			}
		}
		return nil
	})
}

// Stat describes a path. The entry has no name.
func (h *HDFS) Stat(ctx context.Context, path string) (Entry, error) {
	var reply struct{ FileStatus Entry }
	err := h.getJSON(ctx, "GETFILESTATUS", path, url.Values{}, &reply)
	return reply.FileStatus, err
}

// Open reads a file, as far as its writer has flushed it.
func (h *HDFS) Open(ctx context.Context, path string) (io.ReadCloser, error) {
	return h.call(ctx, http.MethodGet, "OPEN", path, url.Values{}, nil)
}

// BeingWritten reports whether a client holds a file open. HDFS takes a while to notice that one has died.
func (h *HDFS) BeingWritten(ctx context.Context, path string) (bool, error) {
	var reply struct {
		LocatedBlocks struct{ IsUnderConstruction bool }
	}
	err := h.getJSON(ctx, "GET_BLOCK_LOCATIONS", path, url.Values{}, &reply)
	return reply.LocatedBlocks.IsUnderConstruction, err
}

func (h *HDFS) getJSON(ctx context.Context, operation, path string, query url.Values, into any) error {
	body, err := h.call(ctx, http.MethodGet, operation, path, query, nil)
	if err != nil {
		return err
	}
	return decode(body, into)
}

// pathEscaper covers what a URL allows in a path, and the NameNode would read as a parameter or a space.
var pathEscaper = strings.NewReplacer(";", "%3B", "+", "%2B")

// call tries each NameNode, from the one that last answered.
func (h *HDFS) call(ctx context.Context, method, operation, path string, query url.Values, content []byte) (io.ReadCloser, error) {
	query.Set("op", operation)
	query.Set("user.name", h.User)
	var problems []error
	first := int(h.active.Load())
	for i := range h.NameNodes {
		index := (first + i) % len(h.NameNodes)
		address := url.URL{Scheme: "http", Host: h.NameNodes[index], Path: "/webhdfs/v1" + path, RawQuery: query.Encode()}
		address.RawPath = pathEscaper.Replace(address.EscapedPath())
		reply, err := send(ctx, h.Via, method, address.String(), content)
		if failure, ok := errors.AsType[*url.Error](err); ok {
			problems = append(problems, failure.Err)
			continue
		} else if err != nil {
			return nil, err
		}
		if reply.StatusCode < http.StatusMultipleChoices {
			h.active.Store(int32(index))
			return reply.Body, nil
		}
		if err = remoteError(reply); !errors.Is(err, errStandby) {
			return nil, &fs.PathError{Op: "HDFS", Path: path, Err: err}
		}
		problems = append(problems, fmt.Errorf("%s: %w", address.Host, err))
	}
	return nil, fault.Failed("HDFS does not answer for %s: %w", path, errors.Join(problems...)).Fix("see what 'ferry-install status' says")
}

var errStandby = errors.New("this NameNode is the standby")

func remoteError(reply *http.Response) error {
	var answer struct {
		RemoteException struct{ Exception, Message string }
	}
	_ = decode(reply.Body, &answer)
	message, _, _ := strings.Cut(answer.RemoteException.Message, "\n")
	switch answer.RemoteException.Exception {
	case "StandbyException":
		return errStandby
	case "FileNotFoundException":
		return fs.ErrNotExist
	case "AccessControlException":
		return fmt.Errorf("%w: %.300s", fs.ErrPermission, message)
	}
	return fmt.Errorf("status %d: %.300s", reply.StatusCode, message)
}
