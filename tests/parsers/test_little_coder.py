from fixtures import little_coder, pi

import support


def test_checkpoints_name_their_file_and_outlive_the_transcript(tmp_path):
    little_coder.build(tmp_path)
    found = support.Timeline(tmp_path)
    assert found.one("3 bytes, sha256 ba7816bf", agent="little-coder", target="_srv_a.py")["session_id"] == pi.FIRST
    assert found.one("did not exist", target="_srv_b.py")["time_basis"] == "file"
    assert found.pick("session_id", target="transcript_missing") == [(pi.FORK,)]
