/// The version of ipcurl.
let version = "0.3.0"
