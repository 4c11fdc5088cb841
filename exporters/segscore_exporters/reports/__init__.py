"""The HTML and XLSX reports of `segscore score`."""
