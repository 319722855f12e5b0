"""Convert a file with MinerU's own client: URL, KEY, FOLDER. Prints the names in its zip."""

import asyncio
import json
import sys
import zipfile
from pathlib import Path

import httpx
from mineru.cli import api_client

url, key, folder = sys.argv[1], sys.argv[2], Path(sys.argv[3])


async def main():
    wanted = ("md", "middle_json", "model_output", "content_list", "images", "original_file")
    form = api_client.build_parse_request_form_data(
        *(["ch"], "pipeline", "auto", True, True, None, 0, None),
        response_format_zip=True,
        **{f"return_{name}": True for name in wanted},
    )
    files = [api_client.UploadAsset(folder / "fruit.pdf", "fruit.pdf")]
    async with httpx.AsyncClient(auth=("doclane", key), timeout=60) as client:
        await api_client.fetch_server_health(client, url)
        task = await api_client.submit_parse_task(url.replace("://", f"://a:{key}@"), files, form)
        await api_client.wait_for_task_result(client, task, "fruit")
        with zipfile.ZipFile(await api_client.download_result_zip(client, task, "fruit")) as result:
            print(json.dumps(sorted(result.namelist())))


asyncio.run(main())
