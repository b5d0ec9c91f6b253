from crawlrank.webhdfs import WebHdfs


def test_file_on_hdfs_is_read_from_any_position(monkeypatch):
    content = bytes(range(256)) * 10_000

    def call(self, method, operation, path, offset=0, length=0):
        return content[offset : offset + length] if operation == "OPEN" else {"FileStatus": {"length": len(content)}}

    monkeypatch.setattr(WebHdfs, "call", call)
    with WebHdfs("namenode.example:9870", "user").open_input_file("/a") as file:
        assert file.size() == len(content)
        for offset in 2_000_001, 5, len(content) - 2:
            assert file.read_at(4, offset) == content[offset : offset + 4]
