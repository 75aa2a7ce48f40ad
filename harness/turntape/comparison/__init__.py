"""Whether two runs differ in more than ids, times and order. Capture, the live suites and drift all ask here."""
