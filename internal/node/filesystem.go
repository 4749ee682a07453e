package node

// Nameservice is the logical name of HDFS, which stays the same when masters are added or moved.
const Nameservice = "ferry"

// FileSystem is how paths in the catalog, in checkpoints and in table metadata name HDFS.
type FileSystem struct {
	// Authority is that of fs.defaultFS: Nameservice, or StoredAddress.
	Authority string `json:"authority"`
	// StoredAddress is the host:port of the first NameNode, if stored paths may contain it.
	StoredAddress string `json:"stored_address,omitempty"`
}
