/// The version of ipcurl.
let version = "0.1.0"
