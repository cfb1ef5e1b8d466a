/// The version of ipcurl.
let version = "0.2.0"
