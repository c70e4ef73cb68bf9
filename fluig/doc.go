// Package fluig is a client for TOTVS Fluig: settings, credentials, sessions,
// retries, paging and errors. The packages dataset, bpm, ged, ged/form, rm and
// fluig/admin build their services on a [Client].
//
// [FromEnv] makes a client for a named environment, and [New] from a [Config]. For a route that no
// service covers, [Client.JSON] decodes the answer, [Client.Bytes] returns it, and [Client.Do] streams it.
//
// Three rules hold for every call:
//
//   - A refused password is sent once, even across processes. See [ErrLoginBlocked].
//   - A write is sent once. Without a clear answer from Fluig, the server is
//     read: the result is success if it shows the write, or else [ErrUnknownOutcome].
//   - A failed read is an error, never an empty or missing result.
package fluig
