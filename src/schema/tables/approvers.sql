-- The admitted roles whose holders may decide on drafts in the console; drafts/approvers.sql has the model.

CREATE TABLE approval_grant (
	agent_id	integer REFERENCES agent ON DELETE CASCADE,
	kind		text REFERENCES draft_kind ON DELETE CASCADE,
	up_to		numeric,			-- NULL for any amount
	currency	text,				-- of up_to, as an ISO code
	four_eyes	boolean NOT NULL,	-- nobody approves what was drafted for themselves
	PRIMARY KEY (agent_id, kind),
	CHECK ((up_to IS NULL) = (currency IS NULL))
);
SELECT pg_extension_config_dump('approval_grant', '');
