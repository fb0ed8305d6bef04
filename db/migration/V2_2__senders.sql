-- Each source's last 100 requests that were answered with an error. No row holds a credential.
CREATE TABLE refused_requests (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  at timestamptz NOT NULL,
  -- Empty for a request to a source that does not exist.
  source text NOT NULL,
  method text NOT NULL,
  status smallint NOT NULL,
  reason text NOT NULL,
  -- The start of the body, if the credential was good and the source keeps nothing private.
  body text
);

CREATE INDEX refused_requests_by_source ON refused_requests (source, at, id);
