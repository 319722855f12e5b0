-- Null where the vector is in Milvus.
ALTER TABLE children ALTER embedding DROP NOT NULL;

-- The folder in the store that has the indexed upload's Markdown, elements and laid-out pages.
ALTER TABLE documents ADD results text;

-- A drawing had a second task, for its geometry. One that is not indexed yet starts over with one.
UPDATE tasks t
SET id = d.revision || '.again', state = 'pending', run = -1, error = NULL,
    body = jsonb_set(t.body, '{options,with_document}', 'true')
           || jsonb_build_object('id', d.revision || '.again')
FROM documents d
WHERE t.id = d.revision || '.embed' AND d.revision IS DISTINCT FROM d.indexed_revision
  AND EXISTS (SELECT FROM tasks WHERE id = d.revision || '.convert');
DELETE FROM tasks WHERE body->>'operation' = 'convert';

-- A replaced upload is now kept for as long as searches see it.
DELETE FROM trash WHERE revision IN (SELECT indexed_revision FROM documents);
