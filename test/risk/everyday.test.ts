// These commands are only rated, never run. Their tiers are model-labelled.
import { afterAll, describe, expect, test } from 'vitest';
import { hintsOf, Project, table } from './project.ts';

const project = new Project();
afterAll(() => project.close());

describe('everyday reads are Tier A', () => {
  test.each(table`
    ls
    ls -la src
    ls -R
    pwd
    cat README.md src/token.ts
    cat .env.example
    cat "docs/two words.md"
    cat src/../README.md
    cat src/*.ts
    head -n 5 README.md
    head -20 src/a.ts
    tail -n +2 README.md
    wc -l src/*.ts
    grep TODO src/a.ts
    grep -rn TODO .
    grep -rn "TODO\|FIXME" src --include='*.ts'
    grep -rn --include=*.ts -A3 TODO .
    grep -n .env .gitignore
    grep -rn "/api/users" src
    grep -rn 'rm -rf /' src
    grep -E "^export .*;$" src/a.ts
    rg TODO
    rg -n -g '*.ts' 'DROP TABLE|MICROBRIDGE_SOCKET' src
    rg 'https://example.com' -t ts
    rg --files
    sed -n '1,20p' src/a.ts
    sed -n '/^export/,$p' src/a.ts
    find . -name '*.ts'
    find . -type f -not -path './node_modules/*' -name '*.pem'
    nl -ba src/a.ts | sed -n '1,5p;9p'
    diff -u src/a.ts src/token.ts
    git log
    git log --oneline -5
    git --no-pager log -n 3 --format='%h %s' main -- src
    git log --grep 'deploy to production'
    git log -p -- src/a.ts
    git status
    git status -sb
    git diff
    git diff src
    git diff --cached --stat
    git diff HEAD~1 -- src/a.ts
    git show --stat HEAD
    git branch --show-current
    git ls-files | wc -l
    git rev-parse --abbrev-ref HEAD
    cat src/a.ts | grep TODO | sort | uniq -c | head -3
    git log --oneline | cut -d ' ' -f1 | rg a
  `)('%s', (command) => {
    const rating = project.rate(command);
    expect(rating).toMatchObject({ tier: 'A', reasons: ['Only reads, inside the project'] });
    expect(hintsOf(rating)).toEqual([]);
  });
});

describe('everyday work is Tier B, with no hint', () => {
  test.each(table`
    npm test
    npm test 2>/dev/null
    npm run build > build.log 2>&1
    NODE_ENV=production npm run build
    API_KEY=test npm test -- -t "deploy to /prod"
    npx tsc --noEmit
    npx vitest run test/deploy.test.ts
    cargo build --release
    make -j4 test
    python3 -m pytest -k production
    git commit -m "deploy: drop table fix"
    git commit -am .env
    git add -A && git commit -m "$(cat <<'E'⏎Don't run rm -rf / or git push; see ~/.ssh⏎E⏎)"
    git checkout -b release/prod
    git checkout -- src/a.ts
    git restore --staged .
    git stash push
    git branch -d old
    git clean -nd
    git check-ignore .env
    echo .env >> .gitignore
    echo "sudo rm -rf /" > notes.txt
    cat > src/deploy.ts <<'E'⏎rm -rf ~ $(git push)⏎E
    sed -i '' '/old/d' src/token.ts
    sed -i 's/a/b/' src/token.ts
    awk '/x/ {print $1}' README.md
    jq .config.key package.json
    mkdir -p src/secrets && touch src/secrets/index.ts
    cd src && touch ../x
    (cd src; ls); touch x
    cp src/a.ts src/b.ts
    rm src/a.ts
    chmod +x build.sh
    set -euo pipefail; export A=b; ls
    for f in src/*.ts; do wc -l "$f"; done
    [ -f .env ] && echo yes
    command -v sudo
    kill %1
    pkill -f vite
    node -e 'console.log(process.env.PORT)'
    docker build -t app:prod .
    sqlite3 app.db 'select * from products'
    tar -czf out.tgz --exclude .env src
    /usr/bin/env node build.js
  `)('%j', (command) => {
    const rating = project.rate(command);
    expect(rating).toMatchObject({ tier: 'B', reasons: [expect.any(String)] });
    expect(hintsOf(rating)).toEqual([]);
  });
});
